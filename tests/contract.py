"""Holds every answer that a test gets against docs/openapi.yaml."""

import functools

import yaml
from jsonschema import Draft202012Validator

import serving
from harness import ROOT

DOCUMENT = yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
# Clients are told to allow for new fields, but this release must document all that it sends.
CLOSED_SCHEMAS = {
    name: {**schema, "additionalProperties": False} if name != "Question" else schema
    for name, schema in DOCUMENT["components"]["schemas"].items()
}


def resolve(node):
    if "$ref" not in node:
        return node
    return functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], DOCUMENT)


def validate(value, schema):
    Draft202012Validator({**schema, "components": {"schemas": CLOSED_SCHEMAS}}).validate(value)


class Client(serving.Client):
    def request(self, method, route, body=None, headers=None, **arguments):
        answer = super().request(method, route, body, headers, **arguments)
        if operation := OPERATIONS.get((method, route)):
            responses = operation["responses"]
            assert str(answer.status) in responses or answer.status >= 400
            content = resolve(responses.get(str(answer.status), responses["default"]))["content"]
            kind = answer.headers.get_content_type()
            validate(answer.json if "json" in kind else answer.text, content[kind]["schema"])
        return answer


serve = functools.partial(serving.serve, client=Client)
