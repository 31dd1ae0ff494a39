"""NVIDIA's mstlink and the exporter read the same registers, and must print the same figures."""

import csv
import json
import math
import os
import re
import struct

import pytest

from harness import Scrape, run, run_exporter
from package.building import fetch_debian
from simulator.firmware import COPPER, EMPTY, FEATURES, OLD_FEATURES, Firmware, preload

# For each of mstlink's lines: our family, its unit, the conversion, and how mstlink rounds.
LEVELS = {
    "Temperature [C]": ("temperature", "celsius", lambda celsius: celsius, 0.99),
    "Voltage [mV]": ("voltage", "volts", lambda volts: volts * 1e3, 0.01),
    "Bias Current [mA]": ("bias", "amperes", lambda amperes: amperes * 1e3, 0.001),
    "Rx Power Current [dBm]": ("receive_power", "watts", lambda w: 10 * math.log10(w * 1e3), 0.001),
    "Tx Power Current [dBm]": (
        "transmit_power",
        "watts",
        lambda w: 10 * math.log10(w * 1e3),
        0.001,
    ),
}
NAMES = {
    "vendor": "Vendor Name",
    "part_number": "Vendor Part Number",
    "serial_number": "Vendor Serial Number",
    "type": "Identifier",
}
# The side, the two ends' reasons and the status; then mstlink's words and ours.
DOWN = {
    "down": ((2, 20, 22, 57), "Remote_phy", "Down_by_management_command", "remote command"),
    "empty": ((1, 23, 0, 1024), "Local_phy", "Cable_was_unplugged", "local unplugged"),
}
STATUSES = {"0": "ok", "57": "no_signal", "1024": "unplugged"}


def stage(host, case):
    firmware = Firmware(host.add("mlx5"), OLD_FEATURES if case == "old" else FEATURES)
    firmware.module_lanes = [2, 3, 0, 1]
    firmware.module.celsius = -4 if case == "old" else 47.5
    firmware.module.kind = {"copper": COPPER, "empty": EMPTY}.get(case, firmware.module.kind)
    firmware.bins[-2:] = [(14, 15)]
    firmware.effective.rate, firmware.symbol.rate, firmware.resent.rate = 3, 0.01, 2
    host.advance(1000)
    if case in DOWN:
        firmware.lose_link(*DOWN[case][0])
    # Only mstlink asks for these: a ConnectX-7, its port and cage, and a link of 4X NDR.
    is_up, link = case not in DOWN, struct.pack(">HH", 4, 0x80)
    pages = {
        "9020-00": struct.pack(">8xI", 0x218),
        "5006-00": bytes([0, 1, 1, 1 if is_up else 2]),
        "5012-00": bytes([0, 0, 1, 2 if case == "empty" else 1]),
        "5004-00": bytes([0, 1, 0, 1]).ljust(0x28, b"\0") + link,
        "5027-00": bytes([4]),
        "5031-00": struct.pack(">9xB2xB15x4s4xH", 0x10, 3 if is_up else 2, link, 7),
    }
    for name, page in pages.items():
        firmware.set_page(name, lambda page=page: page)


def mstlink(environment, *arguments):
    """Debian 13's, since Debian 12's has no fwctl."""
    root = fetch_debian("trixie", "amd64", *"mstflint libc6 libexpat1 libgcc-s1 libstdc++6".split())
    libraries = root / "usr/lib/x86_64-linux-gnu"
    command = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries]
    command += [root / "usr/bin/mstlink", "-d", "fwctl0", *arguments]
    result = run(*command, env=environment | {"MSTFLINT_ROOT": str(root)})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compare_module(ours, theirs, case):
    if case == "empty":
        assert theirs["Vendor Name"] == "N/A" and not ours.has("rdma_transceiver_info")
    else:
        assert ours.has("rdma_transceiver_info", **{k: theirs[v] for k, v in NAMES.items()})
    for line, (quantity, unit, convert, rounding) in LEVELS.items():
        values = ours.select(f"rdma_transceiver_{quantity}_{unit}")
        limits = ours.by("bound", f"rdma_transceiver_{quantity}_limit_{unit}", level="alarm")
        if case in ("copper", "empty"):
            assert theirs[line] == "N/A" and not values and not limits
            continue
        figures = [*(each.value for each in values), limits["low"], limits["high"]]
        printed = [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", theirs[line])]
        assert [convert(each) for each in figures] == pytest.approx(printed, abs=rounding), line


def compare_errors(ours, theirs, case):
    lanes = list(ours.by("lane", "rdma_port_phy_raw_errors_total").values())
    assert lanes == [int(each) for each in theirs["Raw Physical Errors Per Lane"]["values"]]
    errors = {"Raw Physical": sum(lanes), "Symbol": ours.value("rdma_port_phy_symbol_errors_total")}
    if case != "old":
        errors["Effective Physical"] = ours.value("rdma_port_phy_effective_errors_total")
    for name, count in errors.items():
        ratio = count / ours.value("rdma_port_phy_received_bits_total")
        assert float(f"{ratio:.0e}") == float(theirs[f"{name} BER"])
        assert name == "Raw Physical" or int(theirs[f"{name} Errors"]) == count


@pytest.mark.parametrize("case", ["optic", "copper", "empty", "down", "old"])
def test_both_print_the_same(host, tmp_path, case):
    stage(host, case)
    environment = os.environ | preload(host, tmp_path)
    flags = [f"--path.sysfs={host.sysfs}", "--collector.phy", "--scrape.timeout=30s"]
    ours = Scrape(run_exporter("scrape", *flags, env=environment).stdout)
    has_histogram = case in ("optic", "copper")
    asked = ["-m", "-c", "--json", *["--rx_fec_histogram", "--show_histogram"] * has_histogram]
    theirs = json.loads(mstlink(environment, *asked))["result"]["output"]

    compare_module(ours, theirs["Module Info"], case)
    status = STATUSES[theirs["Troubleshooting Info"]["Status Opcode"]]
    assert ours.has("rdma_port_phy_status_info", status=status)
    bins = [row["values"] for row in theirs.get("Histogram of FEC Errors", {}).values()]
    histogram = {name.strip("[]").replace(":", "-"): int(n) for name, n in bins if n.isdigit()}
    assert ours.by("errors", "rdma_port_fec_codewords_total") == histogram
    assert len(histogram) == 15 * has_histogram
    if case not in DOWN:
        compare_errors(ours, theirs["Physical Counters and BER Info"], case)

    if case in ("optic", *DOWN):
        mstlink(environment, "--amber_collect", tmp_path / "amber.csv")
        (report,) = csv.DictReader((tmp_path / "amber.csv").read_text().splitlines())
    if case == "optic":
        assert ours.value("rdma_port_phy_resent_codewords_total") == int(
            report["PlrXmitRetryCodes"]
        )
    if case in DOWN:
        _, blamed, reason, our_words = DOWN[case]
        end, our_reason = our_words.split()
        assert (report["down_blame"], report[f"{end}_reason_opcode"]) == (blamed, reason)
        assert ours.has("rdma_port_last_down_info", side=end, reason=our_reason)
