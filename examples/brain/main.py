"""A brain: it reads one observation on standard input, and writes one decision on standard output."""

import json
import sys
from typing import Any

Json = dict[str, Any]


def decide(seen: Json) -> Json:
    me, rules = seen["self"], seen["rules"]
    listed = {listing["name"] for listing in me.get("listings", [])}
    approved = rules.get("approved_jobs") or [service["name"] for service in seen["catalog"]]
    for service in sorted(seen["catalog"], key=lambda service: -service["price_uusd"]):
        if service["name"] in approved and service["name"] not in listed:
            return {"action": "list", "service": service["name"], "reason": "nobody buys what is not listed"}

    # Keep three days of upkeep, and turn the rest into capacity while there is work.
    spare = min(me["balance_uusd"] - 3 * seen["daily_upkeep_uusd"], rules["spend_cap_uusd"] - me["spent_uusd"])
    if me["can_upgrade"] and me["level"] < rules["upgrade"]["max_level"] and spare >= rules["upgrade"]["fee_uusd"]:
        return {"action": "upgrade", "reason": "capacity with no upkeep"}
    if me["can_clone"] and me["jobs_yesterday"] > 20 and seen["population"] < rules["population_cap"]:
        endowment = max(rules["clone"]["min_endowment_uusd"], seen["daily_upkeep_uusd"] // 2)
        if spare >= rules["clone"]["fee_uusd"] + endowment:
            return {"action": "clone", "amount_uusd": endowment, "memory": f"I cloned in turn {seen['turn']}"}
    return {"action": "wait", "reason": seen.get("memory", "nothing to do yet")}


json.dump(decide(json.load(sys.stdin)), sys.stdout)
