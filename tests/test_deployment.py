import re

import yaml

from tests.support import ROOT, ok, refusal


def test_compose_s_containers_can_call_the_services_by_name(make_api, monkeypatch):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    serving = {name: service for name, service in services.items() if "ports" in service}
    assert "lookalike" in serving
    for name, service in serving.items():
        for variable, value in service["environment"].items():
            monkeypatch.setenv(variable, re.sub(r"\$\{\w+:-(.*?)\}", r"\1", value))
        api = make_api(database_url=None)
        ok(api.get("/clusters", headers={"Host": f"{name}:8000"}))
        refusal(api.get("/clusters", headers={"Host": "other.example"}), 403)
