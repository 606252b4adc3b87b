CACHE TABLE kept AS SELECT * FROM facts;
SELECT assert_true(count_if(length(note) = 64 AND amount < 1) = {rows}) FROM kept;
SELECT assert_true(count_if(upper(note) = note AND key >= 0) = {rows}) FROM kept;
SELECT assert_true(count_if(note < 'G' AND id < {rows}) = {rows}) FROM kept;
UNCACHE TABLE kept;
