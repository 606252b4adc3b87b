-- Text does not fit in a hash table's slots, so Spark aggregates it by sorting, which can spill.
SELECT assert_true(sum(members) = {rows} AND min(length(greatest)) = 64)
FROM (SELECT count(*) AS members, max(note) AS greatest FROM facts GROUP BY key);
