-- +goose Up
-- The account in whose private chat with the bot a message lies. It is empty for the bridge's room.
alter table bridge_messages add column private_to text not null default '';
