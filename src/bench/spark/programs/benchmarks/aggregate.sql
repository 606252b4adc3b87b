SELECT assert_true(sum(members) = {rows} AND max(average) < 1)
FROM (SELECT count(*) AS members, avg(amount) AS average FROM facts GROUP BY key);
