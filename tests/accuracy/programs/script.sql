CREATE TABLE sale AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 7000)
    SELECT i AS id, i * 7919 % 503 AS item, printf('buyer %d', i * 31 % 997) AS buyer FROM n;
CREATE INDEX by_item ON sale (item);
SELECT a.buyer, count(*) FROM sale AS a JOIN sale AS b ON b.id = a.item GROUP BY 1 ORDER BY 2 DESC LIMIT 3;
