INSERT OVERWRITE DIRECTORY '{output}' USING json
SELECT host, slice(sort_array(collect_list(struct(times, word)), false), 1, 10) AS terms
FROM (
  SELECT host, word, count(*) AS times
  FROM (SELECT pmod(hash(value), 20) AS host, explode(split(trim(value), ' ')) AS word FROM lines)
  GROUP BY host, word)
GROUP BY host;
