-- All rows in one order.
SELECT xxhash64(id) AS moment, repeat(hex(xxhash64(id, 9)), 8) AS message
FROM range(0, 400000 * ${spark.test.splits}, 1, ${spark.test.splits})
ORDER BY moment;
