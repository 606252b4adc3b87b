version: 1
name: applications
engine: spark
repeats: 1
slow_start: 0.5
job_timeout: 2 h
applications:
- name: sort
  maps: 16
  reduces: 16
  input_size: 30 MB
- name: wordcount
  maps: 16
  reduces: 16
  input_size: 8 MB
- name: invindex
  maps: 16
  reduces: 16
  input_size: 8 MB
- name: selfjoin
  maps: 16
  reduces: 16
  input_size: 25 MB
- name: histratings
  maps: 16
  reduces: 16
  input_size: 25 MB
- name: kmeans
  maps: 16
  reduces: 16
  input_size: 12 MB
