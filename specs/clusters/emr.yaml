# An EMR cluster. docs/reference/aws.md walks through a first run, and docs/reference/specs.md lists every key.
version: 1
provider: emr
workers: 5
storage: hdfs # or s3

node:
  instance_type: m5.xlarge

# EMR's own sizes for m5.xlarge. If you change the type, remove them. A matrix does that itself.
containers:
  node_memory: 12 GiB
  map: 3 GiB
  reduce: 6 GiB
  application_master: 6 GiB

aws:
  region: us-east-1
  ebs: 64 GiB
  # profile: sandbox
  # spot: true # the workers; the master is always on demand
  # subnets: [subnet-0123456789abcdef0, subnet-0fedcba9876543210] # tried in turn

# `predict` and `size` need none of these. `init --from-terraform` fills them in for a run.
emr:
  release: emr-7.12.0
  # staging: s3://my-bucket/bakeoff
  # service_role: EMR_DefaultRole
  # instance_profile: EMR_EC2_DefaultRole
  # cluster: j-2AXXXXXXGAPLF # use this running cluster, and create none
