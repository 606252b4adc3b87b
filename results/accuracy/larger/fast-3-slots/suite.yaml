version: 1
name: applications
repeats: 3
slow_start: 1.0
job_timeout: 2 h
applications:
- name: sort
  maps: 8
  reduces: 8
  input_size: 130 MB
- name: wordcount
  maps: 8
  reduces: 8
  input_size: 28 MB
- name: histmovies
  maps: 8
  reduces: 8
  input_size: 260 MB
