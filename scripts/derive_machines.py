"""Derives the machines of Google Cloud and Azure, and EC2's metal types, in specs/prices.

    python3 scripts/derive_machines.py DIRECTORY

DIRECTORY holds pricing.yml, series/*.sql, azure-catalog.json, azure/*.json,
karpenter-prices.go and ec2-types.json, whose sources docs/reference/machines.md names.
It needs PyYAML.
"""

import argparse
import csv
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

import yaml

Row = dict[str, str | int | float]

PRICES = Path(__file__).resolve().parent.parent / "specs" / "prices"
COLUMNS = [
    "instance_type",
    "arch",
    "processor",
    "vcpus",
    "cores",
    "memory_gib",
    "local_disk_gb",
    "network_baseline_gbps",
    "ebs_baseline_mb_per_s",
    "usd_per_hour",
    "spot_usd_per_hour",
    "ebs_usd_per_gb_month",
    "dbus_per_hour",
    "region",
    "date",
    "source",
]

GOOGLE_REGION = "us-central1"
# The series without accelerators or shared cores, whose processor EC2 sells too.
GOOGLE_SERIES = [
    "c2",
    "c2d",
    "c3",
    "c3d",
    "c4",
    "c4a",
    "c4d",
    "e2",
    "n1",
    "n2",
    "n2d",
    "n4",
    "n4d",
    "t2a",
    "t2d",
]
WITHOUT_THREADS = ("c4a", "t2a", "t2d")
ARM = ("Google Axion", "Ampere Altra")
# Oldest first. A series that may run on several is given the oldest.
PROCESSORS = [
    "Haswell",
    "Broadwell",
    "Skylake",
    "Cascade Lake",
    "Rome",
    "Ice Lake",
    "Milan",
    "Sapphire Rapids",
    "Genoa",
    "Emerald Rapids",
    "Granite Rapids",
    "Turin",
    "Ampere Altra",
    "Google Axion",
]

# The catalogue names no region, so this one is assumed.
AZURE_REGION = "westus2"
AZURE_DATE = "2023-06"
AZURE_PROCESSORS = {
    "E5-2698B v3": "Haswell",
    "E5-2673 v4": "Broadwell",
    "8171M": "Skylake",
    "8168": "Skylake",
    "8272CL": "Cascade Lake",
    "8370C": "Ice Lake",
    "7551": "Naples",
    "7452": "Rome",
    "7763": "Milan",
}


def google(directory: Path) -> Iterator[Row]:
    pricing = yaml.load((directory / "pricing.yml").read_text(), yaml.CSafeLoader)
    date = datetime.fromtimestamp(pricing["about"]["timestamp"], UTC).date().isoformat()
    disk = pricing["compute"]["storage"]["hdd"]["cost"][GOOGLE_REGION]["month"]
    for name, machine in pricing["compute"]["instance"].items():
        plain = re.fullmatch(r"(\w+)-(standard|highmem|highcpu)-\d+", name)
        price = machine.get("cost", {}).get(GOOGLE_REGION)
        if not plain or plain[1] not in GOOGLE_SERIES or not price:
            continue
        facts = (directory / "series" / f"{plain[1]}.sql").read_text()
        platforms = "".join(re.findall(r"cpuPlatform\s*=\s*'([^']+)'", facts))
        processor = next(known for known in PROCESSORS if known in platforms)
        rates = [
            rate[1]
            for statement in facts.split(";")
            if (rate := re.search(r"bandwidth\s*=\s*'([\d.]+)'", statement))
            and (names := re.search(r"WHERE name\s+(?:LIKE|=)\s+'([^']+)'", statement))
            and fnmatch(name, names[1].replace("%", "*"))
        ]
        vcpus = int(machine["cpu"])
        yield {
            "instance_type": name,
            "arch": "arm64" if processor in ARM else "x86_64",
            "processor": processor,
            "vcpus": vcpus,
            "cores": vcpus if plain[1] in WITHOUT_THREADS else max(1, vcpus // 2),
            "memory_gib": machine["ram"],
            "local_disk_gb": 0,
            "network_baseline_gbps": rates[-1] if rates else "",
            "usd_per_hour": round(price["hour"], 6),
            "spot_usd_per_hour": round(price.get("hour_spot", 0), 6) or "",
            "ebs_usd_per_gb_month": disk,
            "region": GOOGLE_REGION,
            "date": date,
            "source": "Cyclenerd",
        }


def azure(directory: Path) -> Iterator[Row]:
    catalogue = json.loads((directory / "azure-catalog.json").read_text())
    machines = []
    for size, price in catalogue["Jobs Compute"]["Instances"].items():
        path = directory / "azure" / f"Standard_{size}.json"
        if path.exists():
            machines.append((json.loads(path.read_text()), price))
    # Azure runs a family on several processors, and the source found one for each size.
    found: dict[str, set[str]] = {}
    for shape, _ in machines:
        if shape["cpu_model"] in AZURE_PROCESSORS:
            found.setdefault(shape["family"], set()).add(AZURE_PROCESSORS[shape["cpu_model"]])
    for shape, price in machines:
        if shape["gpu_count"] or shape["family"] not in found:
            continue
        yield {
            "instance_type": shape["server_id"],
            "arch": "x86_64",
            "processor": min(found[shape["family"]], key=["Naples", *PROCESSORS].index),
            "vcpus": shape["vcpus"],
            "cores": shape["cpu_cores"] or "",
            "memory_gib": f"{shape['memory_amount'] / 1024:g}",
            "local_disk_gb": shape["storage_size"],
            "usd_per_hour": round(price["TotalPricePerHour"] - price["DBUPricePerHour"], 4),
            "dbus_per_hour": price["DBUCount"],
            "region": AZURE_REGION,
            "date": AZURE_DATE,
            "source": "NVIDIA and Spare Cores",
        }


def metal(directory: Path) -> Iterator[Row]:
    prices = (directory / "karpenter-prices.go").read_text()
    (date,) = re.findall(r"generated at ([\d-]+)T\S+ for us-east-1", prices)
    shapes = json.loads((directory / "ec2-types.json").read_text())
    for name, price in re.findall(r'"([\w-]+\.metal[\w-]*)": ([\d.]+)', prices):
        shape = shapes.get(name)
        if not shape or "GpuInfo" in shape:
            continue
        cards = shape["NetworkInfo"]["NetworkCards"]
        volumes = shape["EbsInfo"].get("EbsOptimizedInfo", {})
        yield {
            "instance_type": name,
            "arch": shape["ProcessorInfo"]["SupportedArchitectures"][-1],
            "vcpus": shape["VCpuInfo"]["DefaultVCpus"],
            "cores": shape["VCpuInfo"].get("DefaultCores", ""),
            "memory_gib": f"{shape['MemoryInfo']['SizeInMiB'] / 1024:g}",
            "local_disk_gb": shape.get("InstanceStorageInfo", {}).get("TotalSizeInGB", 0),
            "network_baseline_gbps": cards[0].get("BaselineBandwidthInGbps", ""),
            "ebs_baseline_mb_per_s": volumes.get("BaselineThroughputInMBps", ""),
            "usd_per_hour": float(price),
            "region": "us-east-1",
            "date": date,
        }


def write(name: str, rows: Iterator[Row]) -> None:
    with (PRICES / name).open("w", newline="") as file:
        table = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        table.writeheader()
        table.writerows(sorted(rows, key=lambda row: str(row["instance_type"])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    write(f"google-{GOOGLE_REGION}.csv", google(directory))
    write(f"azure-{AZURE_REGION}.csv", azure(directory))
    write("ec2-metal-us-east-1.csv", metal(directory))


if __name__ == "__main__":
    main()
