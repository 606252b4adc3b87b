# yaml-language-server: $schema=../schema/bakeoff.json
# Three platforms on this machine, for a recorded sort grown a hundredfold. The prices are made up.
version: 1
baseline: { spec: ../demo/old.yaml, price: { per_hour: $0.20 } }
candidates:
  - { spec: ../demo/new.yaml, price: { per_hour: $0.25 } }
  - { spec: compressing.yaml, price: { per_hour: $0.25 } }
workload: ../../results/demo/1/old/histories/sort-1
scale_data: 100
deadline: 10 min
suite: smoke.yaml
