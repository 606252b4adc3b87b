# Hadoop on EC2 instances that bakeoff creates, and ends. docs/reference/ec2.md explains every key.
version: 1
provider: ec2
workers: 2

node:
  instance_type: m7g.xlarge

aws:
  region: us-east-1
  master_instance_type: m7g.large
  ebs: 64 GiB
  spot: false

ec2:
  java: 17
