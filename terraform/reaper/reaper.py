"""Ends the EMR clusters and EC2 instances of expired bakeoff leases, and nothing else.

A resource is a lease's if it carries the lease's tags and is also named after it, so what merely
inherited those tags is safe.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

if TYPE_CHECKING:
    from types_boto3_ec2 import EC2Client
    from types_boto3_ec2.type_defs import FilterTypeDef
    from types_boto3_emr import EMRClient

LEASE_TAG = "bakeoff:lease"
EXPIRES_TAG = "bakeoff:expires"
# The cluster's own timer, and bakeoff if it is still there, go first.
GRACE = timedelta(minutes=5)
# A group is in use until its instances are gone, so the next sweep takes it.
HARMLESS = {
    "DependencyViolation",
    "InvalidGroup.NotFound",
    "InvalidInstanceID.NotFound",
    "InvalidKeyPair.NotFound",
}
LEASED: FilterTypeDef = {"Name": "tag-key", "Values": [LEASE_TAG]}

log = logging.getLogger(__name__)
log.setLevel(logging.INFO)

# A resource's id, and the request that ends it.
Expired = tuple[str, Callable[[], object]]


def expired_name(tags: Iterable[Mapping[str, object]], now: datetime) -> str | None:
    """The name that goes with these tags' lease, if that has expired."""
    values = {tag["Key"]: str(tag["Value"]) for tag in tags}
    try:
        if datetime.fromisoformat(values[EXPIRES_TAG]) + GRACE <= now:
            return f"bakeoff-{values[LEASE_TAG]}"
    except (KeyError, OverflowError, TypeError, ValueError):
        log.warning("left alone, as these are not a lease's tags: %s", values)
    return None


def clusters(emr: EMRClient, now: datetime) -> Iterator[Expired]:
    pages = emr.get_paginator("list_clusters").paginate(
        ClusterStates=["STARTING", "BOOTSTRAPPING", "RUNNING", "WAITING"]
    )
    for cluster in (cluster for page in pages for cluster in page["Clusters"]):
        if cluster["Name"].startswith("bakeoff-"):
            tags = emr.describe_cluster(ClusterId=cluster["Id"])["Cluster"].get("Tags", [])
            name = expired_name(tags, now)
            if name and cluster["Name"].startswith(f"{name}-"):
                yield cluster["Id"], partial(emr.terminate_job_flows, JobFlowIds=[cluster["Id"]])


def instances(ec2: EC2Client, now: datetime) -> Iterator[Expired]:
    """An instance's name is that of its key pair. EMR's own instances are left to EMR."""
    states = ["pending", "running", "stopping", "stopped"]
    pages = ec2.get_paginator("describe_instances").paginate(
        Filters=[LEASED, {"Name": "instance-state-name", "Values": states}]
    )
    for reservation in (reservation for page in pages for reservation in page["Reservations"]):
        for instance in reservation["Instances"]:
            if instance.get("KeyName", "") == expired_name(instance["Tags"], now):
                found = instance["InstanceId"]
                yield found, partial(ec2.terminate_instances, InstanceIds=[found])


def groups(ec2: EC2Client, now: datetime) -> Iterator[Expired]:
    pages = ec2.get_paginator("describe_security_groups").paginate(Filters=[LEASED])
    for group in (group for page in pages for group in page["SecurityGroups"]):
        if group["GroupName"] == expired_name(group["Tags"], now):
            yield group["GroupId"], partial(ec2.delete_security_group, GroupId=group["GroupId"])


def keys(ec2: EC2Client, now: datetime) -> Iterator[Expired]:
    for key in ec2.describe_key_pairs(Filters=[LEASED])["KeyPairs"]:
        if key["KeyName"] == expired_name(key["Tags"], now):
            yield key["KeyName"], partial(ec2.delete_key_pair, KeyName=key["KeyName"])


def handler(_event: object, _context: object) -> list[str]:
    """Returns what it ended. A failure stops nothing else, and is raised last for alarms to see."""
    config = Config(retries={"mode": "standard", "max_attempts": 8})
    emr, ec2 = boto3.client("emr", config=config), boto3.client("ec2", config=config)
    now = datetime.now(UTC)
    ended: list[str] = []
    failures: list[Exception] = []

    def succeeds(request: Callable[[], object]) -> bool:
        try:
            request()
        except (BotoCoreError, ClientError) as error:
            if (
                not isinstance(error, ClientError)
                or error.response["Error"]["Code"] not in HARMLESS
            ):
                failures.append(error)
            return False
        return True

    def sweep(found: Iterator[Expired]) -> None:
        for resource, end in found:
            if succeeds(end):
                log.info("ended %s", resource)
                ended.append(resource)

    for found in (clusters(emr, now), instances(ec2, now), groups(ec2, now), keys(ec2, now)):
        succeeds(partial(sweep, found))
    if failures:
        raise RuntimeError("; ".join(map(str, failures)))
    return ended
