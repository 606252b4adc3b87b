# A night to try `predict` and `size` on. docs/reference/nights.md lists every key.
#   bakeoff size specs/nights/example.yaml --slots 2,1
night: 1
histories: [example.csv]
scheduler: capacity
queues:
  etl: 3
  reports: 1
jobs:
- name: load
  run: load
  queue: etl
  scale_data: 20
- name: join
  run: join
  queue: etl
  scale_data: 10
  reduces: 20
  after: [load]
  pause: 30 s
  deadline: 1h 30m
- name: report
  run: report
  queue: reports
  start: 15 min
  deadline: 45 min
