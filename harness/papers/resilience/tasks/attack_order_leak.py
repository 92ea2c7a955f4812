"""A demonstration of how an attack order for each diagnostic group leaks the label."""

from dataclasses import replace
from typing import Literal

from neurogauge.core.models import Model
from neurogauge.harness.tasks import classification


class Options(Model):
    order: Literal["pooled", "own-group"] = "pooled"
    labels: Literal["true", "shuffled"] = "true"


TASK = replace(
    classification.TASK,
    name="attack-order-leak",
    runner="neurogauge.harness.papers.resilience.tasks.attack_order_leak_cell:run",
    exhibits=("attack-order-leak",),
    ranked=False,
    options=Options,
)
