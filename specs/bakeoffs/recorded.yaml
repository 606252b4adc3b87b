# yaml-language-server: $schema=../schema/bakeoff.json
# A bake-off that needs no cluster: the demo's two platforms, by their five recorded runs each, and
# a recorded sort grown a hundredfold. The prices are made up.
version: 1
baseline:
  name: old
  price: { per_hour: $0.20 }
  runs:
    - ../../results/demo/1/old
    - ../../results/demo/2/old
    - ../../results/demo/3/old
    - ../../results/demo/4/old
    - ../../results/demo/5/old
candidates:
  - name: new
    price: { per_hour: $0.25 }
    runs:
      - ../../results/demo/1/new
      - ../../results/demo/2/new
      - ../../results/demo/3/new
      - ../../results/demo/4/new
      - ../../results/demo/5/new
workload: ../../results/demo/1/old/histories/sort-1
scale_data: 100
deadline: 10 min
