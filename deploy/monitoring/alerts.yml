# docs/operate/operations.md says what to do about each.
groups:
  - name: kifu
    rules:
      - alert: KifuNoGateway
        expr: absent(kifu_sockets)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: No gateway answers.}
      - alert: KifuNoProjection
        expr: absent(kifu_projection_lag_entries)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: No projection follows the log.}
      - alert: KifuNoWorkers
        expr: absent(kifu_bot_turns_waiting)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No workers answer, so bots, clocks and webhooks stand still."}
      - alert: KifuNoSequencer
        expr: absent(kifu_ledger_lag_entries)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "No sequencer answers, so ledgers and ratings stand still."}
      - alert: KifuGameDown
        expr: min by (game) (kifu_game_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A gateway has no ready replica of {{ $labels.game }}."}
      - alert: KifuLogDown
        expr: max by (game) (kifu_log_up) == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "No replica of {{ $labels.game }} can reach the log."}
      - alert: KifuLogFilling
        expr: max(kifu_log_bytes / kifu_log_max_bytes) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The log has used four fifths of its room. Moves stop when it is full."}
      - alert: KifuRequestsFailing
        expr: |
          sum(rate(kifu_request_failures_total{code=~"UNAVAILABLE|INTERNAL"}[5m]))
            > 0.01 * sum(rate(kifu_request_seconds_count[5m]))
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Over one request in a hundred fails through no fault of its caller.}
      - alert: KifuMovesSlow
        expr: |
          histogram_quantile(0.99,
            sum by (le) (rate(kifu_request_seconds_bucket{method="MakeMove"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: One move in a hundred takes over half a second.}
      - alert: KifuAppendsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (game, le) (rate(kifu_append_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Entries of {{ $labels.game }} are slow to reach the disk."}
      - alert: KifuManyConflicts
        expr: |
          sum by (game) (rate(kifu_conflicts_total[5m]))
            > 0.05 * sum by (game) (rate(kifu_entries_total[5m]))
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Replicas of {{ $labels.game }} compete for the same matches."}
      # These two stay on until the process restarts, because the damage stays too.
      - alert: KifuMatchDamaged
        expr: sum by (game) (kifu_damaged_matches_total) > 0
        labels: {severity: critical}
        annotations: {summary: "A match of {{ $labels.game }} has an entry that can't be loaded."}
      - alert: KifuMatchSetAside
        expr: sum by (game) (kifu_projection_set_aside_total) > 0
        labels: {severity: critical}
        annotations: {summary: "The projection has stopped following a match of {{ $labels.game }}."}
      - alert: KifuRulesFailing
        expr: sum by (game) (increase(kifu_rules_failures_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "The code of {{ $labels.game }} has raised an error."}
      # These two also fire for a partition that no copy serves.
      - alert: KifuProjectionBehind
        expr: |
          min by (game, partition) (kifu_projection_lag_entries) > 5000
            or count by (game) (min by (game, partition) (kifu_projection_lag_entries))
              < max by (game) (kifu_partitions)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Lists of {{ $labels.game }} trail the log."}
      - alert: KifuWorkersBehind
        expr: |
          min by (game, partition) (kifu_workers_lag_entries) > 5000
            or count by (game) (min by (game, partition) (kifu_workers_lag_entries))
              < max by (game) (kifu_partitions)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Bots and clocks of {{ $labels.game }} trail the log."}
      - alert: KifuLedgerBehind
        expr: |
          min by (game, partition) (kifu_ledger_lag_entries) > 5000
            or min by (game) (kifu_ledger_stalled) == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The ledger and ratings of {{ $labels.game }} trail the log."}
      # An hour's lag is usual, since a segment waits that long to fill.
      - alert: KifuArchiveBehind
        expr: min by (game, partition) (kifu_archive_lag_seconds) > 3 * 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The archive trails partition {{ $labels.partition }} of {{ $labels.game }}."
      - alert: KifuArchiveStalled
        expr: max(kifu_archive_stalled) == 1 or absent(kifu_archive_stalled)
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "No archiver answers, or one fails, so the hot store grows."}
      - alert: KifuClockStepped
        expr: max(abs(kifu_clock_offset_seconds)) > 2
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The system's clock was stepped after Kifu started.}
      - alert: KifuBotsWaiting
        expr: max(kifu_bot_turns_waiting) > 100
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Bots can't keep up with their turns.}
      - alert: KifuWebhookBacklog
        expr: max(kifu_webhook_backlog) > 1000
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Webhooks are piling up undelivered.}
