version: 1
name: four-applications
repeats: 1
slow_start: 1.0
job_timeout: 2 h
applications:
- name: sort
  maps: 2
  reduces: 2
  input_size: 60 MB
- name: wordcount
  maps: 2
  reduces: 2
  input_size: 12 MB
- name: selfjoin
  maps: 2
  reduces: 2
  input_size: 24 MB
- name: histratings
  maps: 2
  reduces: 2
  input_size: 32 MB
