-- One row of each kind, where most kinds are there twice.
SELECT DISTINCT account, repeat(hex(xxhash64(account, 3)), 4) AS address
FROM (
  SELECT pmod(xxhash64(id), 250000 * ${spark.test.splits}) AS account
  FROM range(0, 500000 * ${spark.test.splits}, 1, ${spark.test.splits}));
