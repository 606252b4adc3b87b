# A chain of MapReduce jobs, for `bakeoff lqn simulate`. docs/reference/lqn.md lists every key.
# The times are examples; `bakeoff lqn calibrate` takes real ones from job histories.
version: 1
name: example
cluster: ../clusters/emr.yaml
hardware: { storage: s3 }
rounds:
  - name: pairs
    overhead: 10 s
    slow_start: 0.5
    map: { tasks: 51, startup: 3 s, read: 4 s, compute: 20 s, write: 2 s, shuffle: 1 s, variation: 0.1 }
    reduce: { tasks: 17, startup: 3 s, shuffle: 6 s, compute: 30 s, write: 5 s, growth: 1.5 }
  - name: counts
    overhead: 10 s
    map: { tasks: 17, startup: 3 s, compute: 40 s, transfer: 500 MB, growth: 0, task_growth: 1.5 }
    reduce: { tasks: 17, startup: 3 s, shuffle: 10 s, compute: 25 s, write: 1 s, growth: 1.5 }
