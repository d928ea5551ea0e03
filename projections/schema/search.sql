-- Says only which messages hold a word. The words are made in Go, and so is the check of their order.
CREATE VIRTUAL TABLE search USING fts5 (words, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
INSERT INTO search (search, rank) VALUES ('automerge', 16);
INSERT INTO search (search, rank) VALUES ('crisismerge', 32);

CREATE TABLE hours (
  hour  INTEGER PRIMARY KEY, -- Since 1970.
  first INTEGER NOT NULL,
  last  INTEGER NOT NULL
) STRICT;
