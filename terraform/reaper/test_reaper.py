"""The reaper against moto, in this process."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import boto3
import pytest
from moto import mock_aws

import reaper


@pytest.fixture(autouse=True)
def account(monkeypatch):
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", "/dev/null")
    monkeypatch.setenv("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
    for name in ["AWS_PROFILE", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_EC2", "AWS_ENDPOINT_URL_EMR"]:
        monkeypatch.delenv(name, raising=False)
    with mock_aws():
        boto3.setup_default_session()
        yield


def in_minutes(minutes):
    return (datetime.now(UTC) + timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def create(name, lease, expires):
    """A cluster, an instance, a group and a key with this name and these tags; their ids."""
    ec2 = boto3.client("ec2")
    values = {reaper.LEASE_TAG: lease, reaper.EXPIRES_TAG: expires, "team": "data"}
    tags = [{"Key": key, "Value": value} for key, value in values.items() if value]

    def tagging(kind):
        return {"TagSpecifications": [{"ResourceType": kind, "Tags": tags}]}

    cluster = boto3.client("emr").run_job_flow(
        Name=f"{name}-1",
        ReleaseLabel="emr-7.8.0",
        Instances={"KeepJobFlowAliveWhenNoSteps": True},
        JobFlowRole="node",
        ServiceRole="service",
        Tags=tags,
    )
    ec2.create_key_pair(KeyName=name, KeyType="ed25519", **tagging("key-pair"))
    group = ec2.create_security_group(GroupName=name, Description="x", **tagging("security-group"))
    launched = ec2.run_instances(
        ImageId="ami-12345678", MinCount=1, MaxCount=1, KeyName=name, **tagging("instance")
    )
    return [cluster["JobFlowId"], launched["Instances"][0]["InstanceId"], group["GroupId"], name]


def living():
    ec2 = boto3.client("ec2")
    clusters = boto3.client("emr").list_clusters()["Clusters"]
    instances = [it for all in ec2.describe_instances()["Reservations"] for it in all["Instances"]]
    return {
        *(it["Id"] for it in clusters if not it["Status"]["State"].startswith("TERMINAT")),
        *(it["InstanceId"] for it in instances if it["State"]["Name"] != "terminated"),
        *(it["GroupId"] for it in ec2.describe_security_groups()["SecurityGroups"]),
        *(it["KeyName"] for it in ec2.describe_key_pairs()["KeyPairs"]),
    }


def test_it_ends_expired_leases_and_nothing_else():
    create("bakeoff-running", "running", in_minutes(30))
    create("bakeoff-in-grace", "in-grace", in_minutes(-1))
    create("bakeoff-untagged", None, None)
    create("bakeoff-no-lease", None, in_minutes(-60))
    create("bakeoff-no-expiry", "no-expiry", None)
    create("bakeoff-garbled", "garbled", "yesterday")
    create("bakeoff-no-zone", "no-zone", "2020-01-01T00:00:00")
    create("production", "old", in_minutes(-60))
    create("bakeoff-older", "old", in_minutes(-60))
    others = living()
    expired = create("bakeoff-old", "old", in_minutes(-60))
    boto3.client("ec2").stop_instances(InstanceIds=[expired[1]])

    assert reaper.handler({}, None) == expired
    assert living() == others
    assert reaper.handler({}, None) == []


def test_one_failure_is_raised_and_stops_nothing_else():
    _, protected, *_ = create("bakeoff-a", "a", in_minutes(-60))
    expired = create("bakeoff-b", "b", in_minutes(-60))
    boto3.client("ec2").modify_instance_attribute(
        InstanceId=protected, DisableApiTermination={"Value": True}
    )
    with pytest.raises(RuntimeError, match=protected):
        reaper.handler({}, None)
    assert protected in living()
    assert not living() & set(expired)


def test_its_role_allows_exactly_the_actions_that_it_calls():
    create("bakeoff-old", "old", in_minutes(-60))
    called = set()

    def record(model, **_):
        called.add(f"{model.service_model.endpoint_prefix}:{model.name}")

    boto3.DEFAULT_SESSION.events.register("before-call", record)
    reaper.handler({}, None)
    role = (Path(__file__).parents[1] / "reaper.tf").read_text()
    assert called == set(re.findall(r'"((?:ec2|elasticmapreduce):\w+)"', role))


def test_it_reads_the_tags_that_bakeoff_writes():
    source = (Path(__file__).parents[2] / "src/cluster/tags.rs").read_text()
    assert f'LEASE: &str = "{reaper.LEASE_TAG}"' in source
    assert f'EXPIRES: &str = "{reaper.EXPIRES_TAG}"' in source
