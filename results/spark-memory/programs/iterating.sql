-- Four passes over a cached table whose rows do not compress.
CACHE TABLE features OPTIONS ('storageLevel' '${spark.test.level}') AS
SELECT rand(1) AS a, rand(1001) AS b, rand(2001) AS c, rand(3001) AS d, rand(4001) AS e,
  rand(5001) AS f, rand(6001) AS g, rand(7001) AS h
FROM range(0, 250000 * ${spark.test.splits}, 1, ${spark.test.splits});
SELECT sum(a * b + c) FROM features;
SELECT sum(b * c + d) FROM features;
SELECT sum(e * f + g) FROM features;
SELECT sum(f * g + h) FROM features;
