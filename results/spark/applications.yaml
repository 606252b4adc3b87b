# Six in SQL, one iterative and one in PySpark. Those of one size share their input.
version: 1
engine: spark
applications:
  - { name: sort, maps: 4, reduces: 4, input_size: 30 MB }
  - { name: grep, maps: 4, reduces: 4, input_size: 30 MB }
  - { name: wordcount, maps: 4, reduces: 4, input_size: 8 MB }
  - { name: invindex, maps: 4, reduces: 4, input_size: 8 MB }
  - { name: selfjoin, maps: 4, reduces: 4, input_size: 25 MB }
  - { name: adjlist, maps: 4, reduces: 4, input_size: 25 MB }
  - { name: histratings, maps: 4, reduces: 4, input_size: 25 MB }
  - { name: kmeans, maps: 4, reduces: 4, input_size: 12 MB }
