-- Three rounds of k-means over cached points, from five centres.
CACHE TABLE points AS SELECT amount * amount AS x FROM facts;
CREATE TEMPORARY VIEW round0 AS SELECT id / 5e0 AS centre FROM range(0, 5, 1, 1);
CACHE TABLE round1 AS SELECT avg(x) AS centre
FROM (SELECT x, (SELECT collect_list(centre) FROM round0) AS centres FROM points)
GROUP BY array_min(transform(centres, it -> struct(abs(it - x) AS gap, it AS centre))).centre;
CACHE TABLE round2 AS SELECT avg(x) AS centre
FROM (SELECT x, (SELECT collect_list(centre) FROM round1) AS centres FROM points)
GROUP BY array_min(transform(centres, it -> struct(abs(it - x) AS gap, it AS centre))).centre;
CACHE TABLE round3 AS SELECT avg(x) AS centre
FROM (SELECT x, (SELECT collect_list(centre) FROM round2) AS centres FROM points)
GROUP BY array_min(transform(centres, it -> struct(abs(it - x) AS gap, it AS centre))).centre;
INSERT OVERWRITE DIRECTORY '{output}' USING csv SELECT * FROM round3;
