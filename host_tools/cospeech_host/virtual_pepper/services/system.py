"""ALSystem and ALPreferenceManager."""

import shutil
from typing import Any

from cospeech_host.virtual_pepper.service import Service, api


class ALSystem(Service):
    @api
    def systemVersion(self) -> str:
        return self.robot.config.naoqi_version

    @api
    def robotName(self) -> str:
        return "VirtualPepper"

    @api
    def diskFree(self, all_partitions: bool) -> list[list[Any]]:
        usage = shutil.disk_usage(self.robot.home)
        return [["data", "/data", usage.total, usage.free]]


class ALPreferenceManager(Service):
    SIGNALS = {"preferenceUpdated": "(ssm)"}

    @api
    def getValue(self, domain: str, key: str) -> str | None:
        return self.robot.preferences.get(domain, {}).get(key)

    @api
    def setValue(self, domain: str, key: str, value: Any) -> None:
        if isinstance(value, str):  # anything else is silently ignored
            self.robot.preferences.setdefault(domain, {})[key] = value
            self.signals["preferenceUpdated"](domain, key, value)

    @api
    def getValueList(self, domain: str) -> list[list[str]]:
        return [list(pair) for pair in self.robot.preferences.get(domain, {}).items()]

    @api
    def removeValue(self, domain: str, key: str) -> None:
        self.robot.preferences.get(domain, {}).pop(key, None)

    @api
    def removeDomainValues(self, domain: str) -> None:
        self.robot.preferences.pop(domain, None)


ALL = (ALSystem, ALPreferenceManager)
