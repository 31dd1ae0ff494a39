"""A client of the admin API."""

import json
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.exporter import Exporter
from harness.tools import Response, fetch, wait_until

TOKEN = "not-a-secret-0123456789abcdef"
FAULT: dict[str, object] = {
    "device": "hfi1_0",
    "opcodes": ["RC_SEND_ONLY"],
    "probability": 10,
    "duration": "5m",
}


def write_token(path: Path, content: str | bytes = TOKEN + "\n", mode: int = 0o600) -> Path:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    return path


@dataclass
class Admin:
    exporter: Exporter
    port: int
    token_file: Path
    tls: ssl.SSLContext | None = None

    @property
    def url(self) -> str:
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    def request(
        self, method: str, path: str, body: object = None, token: str | None = TOKEN
    ) -> Response:
        """A body that is not text or bytes already is sent as JSON."""
        sent = body if body is None or isinstance(body, (str, bytes)) else json.dumps(body)
        headers = {} if token is None else {"Authorization": f"Bearer {token}"}
        return fetch(self.url + path, method, headers, sent, self.tls)

    def arm(self, **fields: object) -> Response:
        """FAULT, with these fields changed."""
        return self.request("POST", "/admin/fault", FAULT | fields)

    def disarm(self, device: str = "hfi1_0", **fields: object) -> Response:
        return self.request("POST", "/admin/fault", dict(fields, device=device, enable=False))

    def reset(self, device: str, target: str, **fields: object) -> Response:
        return self.request("POST", "/admin/reset", dict(fields, device=device, target=target))

    def devices(self, path: str = "/admin/fault") -> dict[str, Any]:
        return {row["device"]: row for row in ok(self.request("GET", path))["devices"]}

    def drops(self) -> dict[str, float]:
        """By device. A scrape waits only briefly for the list of devices, so may show none."""
        name = "hca_exporter_fault_drops_total"
        return wait_until(lambda: self.exporter.scrape().by("device", name), name)

    def audit(self, count: int = 0, **wanted: str) -> list[dict[str, Any]]:
        """The audit lines with these values, once there are at least `count` of them."""

        def matching() -> list[dict[str, Any]]:
            lines = self.exporter.log.split("\n")[:-1]
            records = [json.loads(line) for line in lines if '"msg":"audit"' in line]
            return [record for record in records if wanted.items() <= record.items()]

        wait_until(lambda: len(matching()) >= count, f"{count} audit lines with {wanted}")
        return matching()


def ok(response: Response) -> Any:
    assert response.status == 200, response.text
    return response.json()


def refusal(response: Response, status: int) -> str:
    """The message of an error with that status."""
    assert response.status == status, response.text
    assert response.headers["Content-Type"] == "application/json"
    assert list(response.json()) == ["error"]
    return str(response.json()["error"])
