-- Inserts, an index, joins, grouping, a window, a rollback and JSON.
CREATE TABLE item(id INTEGER PRIMARY KEY, bucket INTEGER, label TEXT);
WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 20000)
INSERT INTO item SELECT n, n * n % 97, printf('item-%05d', n * 7919 % 20011) FROM counter;
CREATE INDEX by_label ON item(label);

SELECT count(*), sum(id), min(label), max(label) FROM item;
SELECT bucket, count(*) FROM item GROUP BY bucket ORDER BY 2 DESC, 1 LIMIT 3;
SELECT count(*) FROM item a JOIN item b ON b.id = a.bucket WHERE a.label LIKE '%77%';
SELECT max(total) FROM (SELECT sum(bucket) OVER (ORDER BY label ROWS 9 PRECEDING) total FROM item);

BEGIN;
DELETE FROM item WHERE id % 3 = 0;
SELECT count(*) FROM item;
ROLLBACK;
SELECT json_group_array(bucket) FROM item WHERE id <= 12;
PRAGMA integrity_check;
