-- Nearly as many groups as rows, in a hash table.
SELECT device, count(*), min(id), max(id), avg(id)
FROM (
  SELECT id, pmod(xxhash64(id), 4000000 * ${spark.test.splits}) AS device
  FROM range(0, 600000 * ${spark.test.splits}, 1, ${spark.test.splits}))
GROUP BY device;
