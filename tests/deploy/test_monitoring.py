"""The alerts and the dashboard, by Prometheus's own checker."""

import re

import yaml

from tests.deploy.queries import MONITORING, alerts, dashboard_queries, selectors
from tests.deploy.validators import ROOT, output_of, program

GAME = '{game="g"}'
PARTITION = '{game="g", partition="3"}'
MOVE = 'kifu_request_seconds_bucket{method="MakeMove", le="%s"}'
APPEND = 'kifu_append_seconds_bucket{game="g", le="%s"}'
STILL, RISING = "0+0x30", "0+600x30"

# Half an hour of each series, by the minute: in good health, and as each alert should find it.
HEALTHY = {
    **dict.fromkeys(["kifu_game_up" + GAME, "kifu_log_up" + GAME, "kifu_sockets"], "1+0x30"),
    **dict.fromkeys([MOVE % "0.1", MOVE % "1", MOVE % "+Inf"], RISING),
    **dict.fromkeys([APPEND % "0.1", APPEND % "1", APPEND % "+Inf"], RISING),
    **dict.fromkeys(["kifu_request_seconds_count", "kifu_entries_total" + GAME], RISING),
    'kifu_request_failures_total{code="INVALID_ARGUMENT"}': RISING,
    'kifu_request_failures_total{code="UNAVAILABLE"}': "0+1x30",
    "kifu_conflicts_total" + GAME: "0+1x30",
    "kifu_damaged_matches_total" + GAME: STILL,
    "kifu_projection_set_aside_total" + GAME: STILL,
    "kifu_rules_failures_total" + GAME: "3+0x30",
    "kifu_projection_lag_entries" + PARTITION: "50+0x30",
    "kifu_workers_lag_entries" + PARTITION: "50+0x30",
    "kifu_ledger_lag_entries" + PARTITION: "50+0x30",
    "kifu_ledger_stalled" + GAME: STILL,
    "kifu_archive_lag_seconds" + PARTITION: "3600+0x30",
    "kifu_archive_stalled": STILL,
    "kifu_partitions" + GAME: "1+0x30",
    "kifu_clock_offset_seconds": "0.2+0x30",
    "kifu_log_bytes": "70+0x30",
    "kifu_log_max_bytes": "100+0x30",
    "kifu_bot_turns_waiting": "5+0x30",
    "kifu_webhook_backlog": "5+0x30",
}
FAULTS = {
    "KifuNoGateway": {"kifu_sockets": "1 stale"},
    "KifuNoProjection": {"kifu_projection_lag_entries" + PARTITION: "1 stale"},
    "KifuNoWorkers": {"kifu_bot_turns_waiting": "1 stale"},
    "KifuNoSequencer": {"kifu_ledger_lag_entries" + PARTITION: "1 stale"},
    "KifuGameDown": {"kifu_game_up" + GAME: STILL},
    "KifuLogDown": {"kifu_log_up" + GAME: STILL},
    "KifuLogFilling": {"kifu_log_bytes": "70+1x30"},
    "KifuRequestsFailing": {'kifu_request_failures_total{code="UNAVAILABLE"}': "0+20x30"},
    "KifuMovesSlow": {MOVE % "0.1": "0+500x30"},
    "KifuAppendsSlow": {APPEND % "0.1": "0+500x30"},
    "KifuManyConflicts": {"kifu_conflicts_total" + GAME: "0+60x30"},
    "KifuMatchDamaged": {"kifu_damaged_matches_total" + GAME: "1+0x30"},
    "KifuMatchSetAside": {"kifu_projection_set_aside_total" + GAME: "1+0x30"},
    "KifuRulesFailing": {"kifu_rules_failures_total" + GAME: "0+0x25 1+0x4"},
    "KifuProjectionBehind": {"kifu_projection_lag_entries" + PARTITION: RISING},
    "KifuWorkersBehind": {"kifu_workers_lag_entries" + PARTITION: RISING},
    "KifuLedgerBehind": {"kifu_ledger_lag_entries" + PARTITION: RISING},
    "KifuArchiveBehind": {"kifu_archive_lag_seconds" + PARTITION: RISING},
    "KifuArchiveStalled": {"kifu_archive_stalled": "1+0x30"},
    "KifuClockStepped": {"kifu_clock_offset_seconds": "-60+0x30"},
    "KifuBotsWaiting": {"kifu_bot_turns_waiting": RISING},
    "KifuWebhookBacklog": {"kifu_webhook_backlog": RISING},
}


def test_the_scrape_settings_and_the_alerts_parse():
    said = output_of(program("promtool"), "check", "config", MONITORING / "prometheus.yml")
    assert f"{len(alerts())} rules found" in said


def test_each_alert_fires_on_its_own_fault_and_on_no_other(tmp_path):
    def case(changed, *firing):
        series = [{"series": k, "values": v} for k, v in (HEALTHY | changed).items()]
        samples = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing]
        query = 'count by (alertname) (ALERTS{alertstate="firing"})'
        check = {"expr": query, "eval_time": "30m", "exp_samples": samples}
        return {"interval": "1m", "input_series": series, "promql_expr_test": [check]}

    assert FAULTS.keys() == alerts().keys()
    cases = [case({}), *(case(changed, name) for name, changed in FAULTS.items())]
    cases.append(case({"kifu_ledger_stalled" + GAME: "1+0x30"}, "KifuLedgerBehind"))
    cases.append(case({"kifu_archive_stalled": "0 stale"}, "KifuArchiveStalled"))
    unserved = {"kifu_partitions" + GAME: "2+0x30"}
    cases.append(case(unserved, "KifuProjectionBehind", "KifuWorkersBehind"))
    suite = {"rule_files": [str(MONITORING / "alerts.yml")], "tests": cases}
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(suite))
    assert "SUCCESS" in output_of(program("promtool"), "test", "rules", tmp_path / "suite.yml")


def test_the_dashboards_queries_parse(tmp_path):
    rules = [{"record": f"q{n}", "expr": query} for n, query in enumerate(dashboard_queries())]
    (file := tmp_path / "rules.yml").write_text(
        yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]})
    )
    assert rules
    assert f"{len(rules)} rules found" in output_of(program("promtool"), "check", "rules", file)


def test_a_querys_metrics_and_labels_are_all_found():
    query = 'sum by (game) (rate(a_total{result="hit"}[5m])) > 0.5 * max(misspelt)'
    wanted = [("a_total", {"game": ".+", "result": "hit"}), ("misspelt", {"game": ".+"})]
    assert list(selectors(query)) == wanted


def test_the_operations_page_has_a_row_for_each_alert():
    page = (ROOT / "docs" / "operate" / "operations.md").read_text("utf-8")
    assert re.findall(r"^\| `(Kifu\w+)`", page, re.MULTILINE) == list(alerts())
