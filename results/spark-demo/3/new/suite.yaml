version: 1
name: demo
engine: spark
benchmarks:
- kinds:
  - text_scan
  - compute
  - cache
  input_size: 12 MB
- kinds:
  - shuffle
  - sort
  - aggregate
  input_size: 12 MB
- kinds:
  - join
  - write
  input_size: 12 MB
tasks: 4
repeats: 1
slow_start: 0.5
job_timeout: 2 h
applications:
- name: sort
  maps: 4
  reduces: 4
  input_size: 30 MB
- name: wordcount
  maps: 4
  reduces: 4
  input_size: 12 MB
