-- Spark would skip an ORDER BY whose rows are only counted, but a window needs its order.
SELECT assert_true(count(*) = {rows} AND count_if(earlier > note) = 0)
FROM (SELECT note, lag(note) OVER (PARTITION BY key ORDER BY note) AS earlier FROM facts);
