import pytest

from tests.support.deployment import Deployment
from tests.support.plugins import EXAMPLE, ROOT, declare_broken_games, finding, install


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    return install(EXAMPLE, tmp_path_factory.mktemp("site"))


def beside_plug_ins(folder, mode, example_site, *broken):
    env = finding(example_site, declare_broken_games(folder / "games", "artless", *broken), ROOT)
    return Deployment(folder, mode, env=env)


@pytest.fixture(scope="module")
def serve(tmp_path_factory, example_site):
    """The broken games are here, where they share a process with all the others."""
    folder, broken = tmp_path_factory.mktemp("serve"), ("raising", "unencodable", "blind")
    with beside_plug_ins(folder, "serve", example_site, *broken) as deployment:
        yield deployment


@pytest.fixture(scope="module")
def up(tmp_path_factory, example_site):
    from tests.support.nats import nats_program

    nats_program()
    with beside_plug_ins(tmp_path_factory.mktemp("up"), "up", example_site) as deployment:
        yield deployment


@pytest.fixture(params=["serve", "up"])
def deployment(request):
    return request.getfixturevalue(request.param)
