version: 1
name: applications
engine: spark
repeats: 2
slow_start: 0.5
job_timeout: 2 h
applications:
- name: sort
  maps: 4
  reduces: 4
  input_size: 30 MB
- name: grep
  maps: 4
  reduces: 4
  input_size: 30 MB
- name: wordcount
  maps: 4
  reduces: 4
  input_size: 8 MB
- name: invindex
  maps: 4
  reduces: 4
  input_size: 8 MB
- name: selfjoin
  maps: 4
  reduces: 4
  input_size: 25 MB
- name: adjlist
  maps: 4
  reduces: 4
  input_size: 25 MB
- name: histratings
  maps: 4
  reduces: 4
  input_size: 25 MB
- name: kmeans
  maps: 4
  reduces: 4
  input_size: 12 MB
