CREATE TABLE messages (id bigint PRIMARY KEY, conversation int, body text, at timestamptz DEFAULT now());
CREATE INDEX ON messages (conversation, at);
CREATE INDEX ON messages USING gin (to_tsvector('simple', body));

CREATE TABLE deliveries (id bigint PRIMARY KEY, conversation int, state text, at timestamptz DEFAULT now(), progress timestamptz);
CREATE INDEX ON deliveries (conversation, at) WHERE state <> 'responded';

-- pgbench's variables cannot hold generated text, so a turn picks its two bodies from here.
CREATE TABLE texts (n serial PRIMARY KEY, body text);
