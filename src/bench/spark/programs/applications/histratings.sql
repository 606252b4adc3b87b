INSERT OVERWRITE DIRECTORY '{output}' USING csv
SELECT round(amount, 2) AS rating, count(*) AS times, approx_count_distinct(note) AS reviews
FROM facts GROUP BY rating;
