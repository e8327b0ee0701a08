"""`kifu archive`."""

import asyncio
from dataclasses import dataclass, field

import typer

from kifu._errors import SetupError
from kifu._eventstore import Partition, StoreUnavailable
from kifu._eventstore.archive.archiver import Archiver
from kifu._eventstore.archive.epochs import Epoch
from kifu._keyring import ARCHIVER
from kifu._runtime.settings import Settings
from kifu_cli.auditing.output import counted, say, say_json
from kifu_cli.deployment import DataOption, JsonOption, KeyFileOption, NatsUrlOption, locate, reach

app = typer.Typer(add_completion=False)


@dataclass
class _Done:
    archived: int = 0
    trimmed: int = 0
    young: bool = False
    held_by: list[str] = field(default_factory=list)
    denied: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@app.command()
def archive(
    data: DataOption = None,
    nats_url: NatsUrlOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Archive every entry now, and trim those that are old enough, also during play.

    The archiver does the same by itself. Exits with 1 if some partition could not be done.
    """
    settings = locate(data, nats_url, key_file=key_file)
    done = asyncio.run(_archive_all(settings))
    if as_json:
        say_json({"archived": done.archived, "trimmed": done.trimmed})
    else:
        say(f"Archived {counted(done.archived, 'entry', 'entries')}, and trimmed {done.trimmed:,}.")
        if done.young:
            age = f"{settings.archive_after_seconds:,.15g}"
            say(f"Entries younger than KIFU_ARCHIVE_AFTER_SECONDS, which is {age}, stay.")
        for match_id in done.held_by:
            say(f"The rest of its partition waits for {match_id}, which has not ended.")
    if done.denied:
        say(
            f"The streams of {', '.join(done.denied)} deny trimming, as the first release's do."
            " A backup and a restore move them to streams that allow it.",
            err=True,
        )
    for failure in dict.fromkeys(done.failures):
        say(f"kifu: {failure}", err=True)
    if done.failures:
        raise typer.Exit(1)


async def _archive_all(settings: Settings) -> _Done:
    done = _Done()
    async with reach(settings, service=ARCHIVER) as deployment:
        archiver = Archiver(deployment.store, settings.archive_after_seconds)
        if epoch := await archiver.open_epoch():
            for partition in await deployment.store.partitions():
                try:
                    await _archive_one(archiver, epoch, partition, done)
                except (StoreUnavailable, SetupError) as error:
                    done.failures.append(str(error))
    return done


async def _archive_one(archiver: Archiver, epoch: Epoch, partition: Partition, done: _Done) -> None:
    async for entries in archiver.archive(epoch, partition):
        done.archived += entries
    trimmed = await archiver.trim(epoch, partition)
    done.trimmed += trimmed.entries
    done.young |= trimmed.young
    if trimmed.held_by:
        done.held_by.append(trimmed.held_by)
    if trimmed.denied:
        done.denied.append(str(partition))
