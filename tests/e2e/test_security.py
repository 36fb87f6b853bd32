"""TLS, SASL/SCRAM and access rights, on a broker of their own."""

import subprocess

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from broker import Broker, Deployment, eventually
from harness import kith, write_events

PASSWORD = "s3cret ;#" + "x" * 300


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secure")
    key, certificate, both = folder / "key.pem", folder / "certificate.pem", folder / "both.pem"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-days",
        "2",
        "-subj",
        "/CN=kith-test",
    ]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    properties = [
        "listener.security.protocol.map=CLIENT:SASL_SSL,PEER:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "sasl.enabled.mechanisms=SCRAM-SHA-512",
        "listener.name.client.scram-sha-512.sasl.jaas.config="
        "org.apache.kafka.common.security.scram.ScramLoginModule required;",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={both}",
        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users=User:ANONYMOUS;User:admin",
    ]
    options = [word for line in properties for word in ("--set", line)]
    options += ["--add-scram", "SCRAM-SHA-512=[name=admin,password=admin]"]
    options += ["--add-scram", f'SCRAM-SHA-512=[name=kith,password="{PASSWORD}"]']
    with Broker(folder / "kafka", *options) as broker:
        broker.login = {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "SCRAM-SHA-512",
            "ssl.ca.location": str(certificate),
        }
        yield broker


@pytest.fixture
def deployment(secure, tmp_path):
    as_admin = {**secure.login, "sasl.username": "admin", "sasl.password": "admin"}
    with Deployment(secure, tmp_path, as_admin) as made:
        (tmp_path / "password").write_text(PASSWORD + "\n")
        lines = [f"{name} = {value}" for name, value in secure.login.items()]
        lines += ["sasl.username = kith", f"sasl.password.file = {tmp_path / 'password'}"]
        (tmp_path / "kith.conf").write_text("commit-ms = 50\n[kafka]\n" + "\n".join(lines))
        made.where += ["--config", tmp_path / "kith.conf"]
        yield made


def grant(deployment, resource, *operations):
    """The rights as docs/operations.md lists them."""
    whole = resource == ResourceType.GROUP
    name = deployment.prefix if whole else f"{deployment.prefix}."
    pattern = ResourcePatternType.LITERAL if whole else ResourcePatternType.PREFIXED
    bindings = [
        AclBinding(
            resource, name, pattern, "User:kith", "*", AclOperation[o], AclPermissionType.ALLOW
        )
        for o in operations
    ]
    for future in deployment.admin.create_acls(bindings).values():
        future.result()


def test_the_documented_rights_suffice_and_check_names_those_missing(deployment, tmp_path):
    assert "authorization failed" in deployment.start().failure().lower()

    def failed():
        report = deployment.kith("check", expect=1).stdout
        return [line.split()[1] for line in report.splitlines() if line.startswith("FAIL")]

    grant(deployment, ResourceType.TOPIC, "READ", "WRITE", "DELETE", "DESCRIBE_CONFIGS")
    eventually(lambda: deployment.topic("crawl") in failed())
    grant(deployment, ResourceType.TOPIC, "CREATE")
    eventually(lambda: failed() == ["consumer", "transactions"])
    grant(deployment, ResourceType.GROUP, "READ")
    grant(deployment, ResourceType.TRANSACTIONAL_ID, "WRITE")
    eventually(lambda: deployment.kith("check", expect=None).returncode == 0)

    instance = deployment.start("-X", "debug=conf,security")
    deployment.kith(
        "send", write_events(tmp_path / "e.jsonl", [{"url": "https://a.org/", "links": []}])
    )
    deployment.settle()
    assert deployment.latest("locality")["total"]["pages"] == 1
    assert "FAIL" not in deployment.kith("check").stdout
    instance.stop()
    assert "sasl.username" in instance.log and "s3cret" not in instance.log


def test_a_wrong_password_or_certificate_is_named(deployment, secure, monkeypatch):
    monkeypatch.setenv("KITH_KAFKA_SASL_PASSWORD", "wrong-s3cret")
    refusal = deployment.kith("check", expect=1).stderr
    assert "cannot log in" in refusal and "s3cret" not in refusal
    monkeypatch.delenv("KITH_KAFKA_SASL_PASSWORD")
    untrusting = kith("check", "--brokers", secure.address, "-X", "security.protocol=SSL", expect=1)
    assert "certificate verify failed" in untrusting.stderr
