-- Each customer's orders in order of value: a sort in every partition.
SELECT customer, item, row_number() OVER (PARTITION BY customer ORDER BY value) AS place
FROM (
  SELECT pmod(xxhash64(id), 100000 * ${spark.test.splits}) AS customer, rand(7) AS value,
    repeat(hex(xxhash64(id, 5)), 6) AS item
  FROM range(0, 500000 * ${spark.test.splits}, 1, ${spark.test.splits}));
