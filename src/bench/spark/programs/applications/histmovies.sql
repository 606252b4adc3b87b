INSERT OVERWRITE DIRECTORY '{output}' USING csv
SELECT round(average, 1) AS rating, count(*) AS movies
FROM (SELECT avg(amount) AS average FROM facts GROUP BY key) GROUP BY rating;
