-- One turn for pgbench. Each statement is a synced commit of its own.
\set question random(1, 4000000000000000000)
\set reply 0 - :question
\set conversation random(1, 1000)
\set asked random(1, :text_count)
\set answered :text_count + 1 - :asked

WITH stored AS (
  INSERT INTO messages (id, conversation, body)
  SELECT :question, :conversation, left(body, 200) FROM texts WHERE n = :asked
  ON CONFLICT DO NOTHING
)
INSERT INTO deliveries (id, conversation, state) VALUES (:question, :conversation, 'pending') ON CONFLICT DO NOTHING;

UPDATE deliveries SET state = 'sent', progress = now() WHERE id = :question;
UPDATE deliveries SET state = 'received', progress = now() WHERE id = :question;
UPDATE deliveries SET state = 'working', progress = now() WHERE id = :question;

WITH stored AS (
  INSERT INTO messages (id, conversation, body)
  SELECT :reply, :conversation, body FROM texts WHERE n = :answered
  ON CONFLICT DO NOTHING
)
UPDATE deliveries SET state = 'responded' WHERE id = :question;
