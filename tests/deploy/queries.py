"""What the alerts and the dashboard ask Prometheus."""

import json
import re

import yaml

from tests.deploy.validators import ROOT

MONITORING = ROOT / "deploy" / "monitoring"

_WORDS = {"by", "or", "avg", "count", "max", "min", "sum"}
_WORDS |= {"abs", "absent", "histogram_quantile", "increase", "rate"}


def alerts():
    (group,) = yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"]
    return {rule["alert"]: rule for rule in group["rules"]}


def dashboard_queries():
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", ())]
    return [query.replace("$__rate_interval", "1m").replace("$game", ".+") for query in queries]


def selectors(query):
    """Each metric in it, with the labels that it must have and a pattern for each one's value."""
    grouped = []
    tokens = re.findall(r"by \((.*?)\)|\[.*?\]|([a-z_]\w*)(?:\{(.*?)\})?", query)
    for labels, name, matchers in tokens:
        grouped = re.findall(r"\w+", labels) or grouped
        if name and name not in _WORDS:
            yield (
                name,
                dict.fromkeys(grouped, ".+") | dict(re.findall(r'(\w+)=~?"(.*?)"', matchers)),
            )
