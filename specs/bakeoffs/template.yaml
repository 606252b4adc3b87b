# yaml-language-server: $schema=../schema/bakeoff.json
# A bake-off, for `bakeoff choose`. docs/reference/choosing.md lists every key. Paths are relative to this file.
version: 1

# The platform that your jobs run on now: a cluster spec, or a run of one.
baseline: old.yaml

# Each is a spec to measure, or runs that exist already.
candidates:
  - new.yaml
  # - { name: vendor, runs: vendor.csv, price: { per_hour: $0.55 } }

# More candidates: one for each combination.
# matrix:
#   spec: emr.yaml
#   instance_type: [m5.xlarge, m6i.xlarge, m6g.xlarge]
#   storage: [hdfs, s3]

workload: history/ # your jobs' histories, a workload file or a night
deadline: 2h
budget: $20 # the most to spend on measuring
# suite: standard # if left out, that of the runs that exist, else standard
clusters: 1 # fresh clusters for each platform; 2 or more measure how clusters vary
