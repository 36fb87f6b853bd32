"""docs/openapi.yaml says what the server does. tests/contract.py checks every test's answers."""

import re

import openapi_spec_validator
import pytest

import workload
from contract import DOCUMENT, OPERATIONS, resolve, serve, validate
from harness import ROOT, write_events


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openapi")
    events = [*workload.crawl(1500), *workload.ratings(1500), {"seed": "h1.example"}]
    with serve(folder / "state", write_events(folder / "events.jsonl", events)) as client:
        yield client.rest()


def parameters(operation):
    return [resolve(parameter) for parameter in operation.get("parameters", [])]


def examples(operation):
    return {each["name"]: each["example"] for each in parameters(operation) if "example" in each}


def test_the_file_is_valid_openapi():
    openapi_spec_validator.validate(DOCUMENT)


def test_it_has_every_route_and_no_other():
    table = (ROOT / "src" / "api" / "api.c").read_text()
    assert set(re.findall(r'\{"([A-Z]+)", "(/[^"]*)"', table)) == set(OPERATIONS)


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_its_examples_are_answered(api, method, path):
    operation = OPERATIONS[method, path]
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    if body:
        validate(body["example"], body["schema"])
    answer = api.request(method, path, body.get("example"), **examples(operation))
    assert answer.status == 200, answer.text


@pytest.mark.parametrize(("method", "path"), [key for key in OPERATIONS if "/v1/" in key[1]])
def test_the_server_takes_the_arguments_that_it_names(api, method, path):
    operation = OPERATIONS[method, path]
    refusal = api.request(method, path, mistyped=1)
    assert refusal.status == 400
    taken = refusal.json["error"].partition("it takes:")[2].split()
    assert sorted(taken) == sorted(each["name"] for each in parameters(operation))

    usual = examples(operation)
    for parameter in parameters(operation):
        name, schema = parameter["name"], parameter["schema"]
        if parameter.get("required"):
            others = {key: value for key, value in usual.items() if key != name}
            assert api.request(method, path, **others).status == 400
        if "maximum" in schema:
            low, high = schema["minimum"], schema["maximum"]
            statuses = [
                api.request(method, path, **{**usual, name: value}).status
                for value in (low - 1, low, high, high + 1, "many", 1.5)
            ]
            assert statuses == [400, 200, 200, 400, 400, 400]


def test_an_undocumented_or_missing_field_would_be_noticed():
    schema = {"$ref": "#/components/schemas/Receipt"}
    for wrong in ({}, {"accepted": 1, "more": 2}):
        with pytest.raises(Exception, match="required|Additional"):
            validate(wrong, schema)
