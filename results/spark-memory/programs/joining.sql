-- Two tables of one size, joined by sorting both.
CREATE TEMPORARY VIEW visits AS
SELECT id, pmod(xxhash64(id), 300000 * ${spark.test.splits}) AS earlier,
  repeat(hex(xxhash64(id, 6)), 5) AS page
FROM range(0, 300000 * ${spark.test.splits}, 1, ${spark.test.splits});
SELECT /*+ MERGE(one) */ one.page, other.page AS referrer
FROM visits AS one JOIN visits AS other ON one.earlier = other.id;
