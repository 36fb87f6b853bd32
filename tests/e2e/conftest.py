import os
import shutil

import pytest

from broker import Broker, Deployment, compile_schemas

# A broker that lives for minutes spends less time interpreting than it would optimising.
os.environ["JDK_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1"


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, help="for test_faults.py; by default one of each kind")


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kafka")
    with Broker(folder) as running:
        yield running
    shutil.rmtree(folder)


@pytest.fixture
def deployment(broker, tmp_path):
    with Deployment(broker, tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def schemas(tmp_path_factory):
    return compile_schemas(tmp_path_factory.mktemp("schemas"))
