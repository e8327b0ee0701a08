// Generated from proto/kifu/v1 by `make generate`. Do not edit.

import type * as api from "./messages.js";

export interface Routes {
  ListGames: { request: api.ListGamesRequest; answer: api.ListGamesResponse };
  GetGame: { request: api.GetGameRequest; answer: api.Game };
  GetGameStatistics: { request: api.GetGameStatisticsRequest; answer: api.GameStatistics };
  GetLeaderboard: { request: api.GetLeaderboardRequest; answer: api.Leaderboard };
  CreatePlayer: { request: api.CreatePlayerRequest; answer: api.Session };
  FindPlayer: { request: api.FindPlayerRequest; answer: api.Player };
  GetPlayer: { request: api.GetPlayerRequest; answer: api.Player };
  RenamePlayer: { request: api.RenamePlayerRequest; answer: api.Player };
  DeletePlayer: { request: api.DeletePlayerRequest; answer: api.Done };
  SuspendPlayer: { request: api.SuspendPlayerRequest; answer: api.Player };
  ReinstatePlayer: { request: api.ReinstatePlayerRequest; answer: api.Player };
  GetPlayerStatistics: { request: api.GetPlayerStatisticsRequest; answer: api.PlayerStatistics };
  ListRatingChanges: { request: api.ListRatingChangesRequest; answer: api.ListRatingChangesResponse };
  CreateToken: { request: api.CreateTokenRequest; answer: api.Session };
  CreateMatch: { request: api.CreateMatchRequest; answer: api.Match };
  ListMatches: { request: api.ListMatchesRequest; answer: api.ListMatchesResponse };
  GetMatch: { request: api.GetMatchRequest; answer: api.Match };
  JoinMatch: { request: api.JoinMatchRequest; answer: api.Match };
  SeatBot: { request: api.SeatBotRequest; answer: api.Match };
  LeaveMatch: { request: api.LeaveMatchRequest; answer: api.Match };
  MakeMove: { request: api.MakeMoveRequest; answer: api.MoveResult };
  ResignMatch: { request: api.ResignMatchRequest; answer: api.Match };
  AbortMatch: { request: api.AbortMatchRequest; answer: api.Match };
  OfferDraw: { request: api.OfferDrawRequest; answer: api.Match };
  PauseMatch: { request: api.PauseMatchRequest; answer: api.Match };
  ResumeMatch: { request: api.ResumeMatchRequest; answer: api.Match };
  SeatStandIn: { request: api.SeatStandInRequest; answer: api.Match };
  ForfeitSeat: { request: api.ForfeitSeatRequest; answer: api.Match };
  AdjudicateMatch: { request: api.AdjudicateMatchRequest; answer: api.Match };
  Rematch: { request: api.RematchRequest; answer: api.Match };
  VoidMatch: { request: api.VoidMatchRequest; answer: api.Voiding };
  ListEntries: { request: api.ListEntriesRequest; answer: api.EntryPage };
  GetReceipt: { request: api.GetReceiptRequest; answer: api.Receipt };
  GetRecord: { request: api.GetRecordRequest; answer: api.Record };
  VerifyMatch: { request: api.VerifyMatchRequest; answer: api.Verification };
  GetInclusion: { request: api.GetInclusionRequest; answer: api.Inclusion };
  GetLedger: { request: api.GetLedgerRequest; answer: api.Ledger };
  GetConsistency: { request: api.GetConsistencyRequest; answer: api.ConsistencyProof };
  ListLeaves: { request: api.ListLeavesRequest; answer: api.LeafPage };
  ListKeys: { request: api.ListKeysRequest; answer: api.ListKeysResponse };
  ParseDocument: { request: api.ParseDocumentRequest; answer: api.Document };
  FindMatch: { request: api.FindMatchRequest; answer: api.MatchRequest };
  PollMatchRequest: { request: api.PollMatchRequestRequest; answer: api.MatchRequest };
  CancelMatchRequest: { request: api.CancelMatchRequestRequest; answer: api.MatchRequest };
  ReadFeed: { request: api.ReadFeedRequest; answer: api.Feed };
  CreateWebhook: { request: api.CreateWebhookRequest; answer: api.Webhook };
  ListWebhooks: { request: api.ListWebhooksRequest; answer: api.ListWebhooksResponse };
  DeleteWebhook: { request: api.DeleteWebhookRequest; answer: api.Done };
  ListDeliveries: { request: api.ListDeliveriesRequest; answer: api.ListDeliveriesResponse };
  ResendDelivery: { request: api.ResendDeliveryRequest; answer: api.Delivery };
}

export const ROUTES = {
  ListGames: {"verb": "GET", "path": "/v1/games", "request": "ListGamesRequest", "answer": "ListGamesResponse"},
  GetGame: {"verb": "GET", "path": "/v1/games/{game}", "request": "GetGameRequest", "answer": "Game"},
  GetGameStatistics: {"verb": "GET", "path": "/v1/games/{game}/statistics", "request": "GetGameStatisticsRequest", "answer": "GameStatistics"},
  GetLeaderboard: {"verb": "GET", "path": "/v1/leaderboards/{game}", "request": "GetLeaderboardRequest", "answer": "Leaderboard"},
  CreatePlayer: {"verb": "POST", "path": "/v1/players", "request": "CreatePlayerRequest", "answer": "Session"},
  FindPlayer: {"verb": "GET", "path": "/v1/players", "request": "FindPlayerRequest", "answer": "Player"},
  GetPlayer: {"verb": "GET", "path": "/v1/players/{playerId}", "request": "GetPlayerRequest", "answer": "Player"},
  RenamePlayer: {"verb": "POST", "path": "/v1/players/{playerId}/name", "request": "RenamePlayerRequest", "answer": "Player"},
  DeletePlayer: {"verb": "DELETE", "path": "/v1/players/{playerId}", "request": "DeletePlayerRequest", "answer": "Done"},
  SuspendPlayer: {"verb": "POST", "path": "/v1/players/{playerId}/suspend", "request": "SuspendPlayerRequest", "answer": "Player"},
  ReinstatePlayer: {"verb": "POST", "path": "/v1/players/{playerId}/reinstate", "request": "ReinstatePlayerRequest", "answer": "Player"},
  GetPlayerStatistics: {"verb": "GET", "path": "/v1/players/{playerId}/statistics", "request": "GetPlayerStatisticsRequest", "answer": "PlayerStatistics"},
  ListRatingChanges: {"verb": "GET", "path": "/v1/players/{playerId}/ratings/{game}", "request": "ListRatingChangesRequest", "answer": "ListRatingChangesResponse"},
  CreateToken: {"verb": "POST", "path": "/v1/tokens", "request": "CreateTokenRequest", "answer": "Session"},
  CreateMatch: {"verb": "POST", "path": "/v1/matches", "request": "CreateMatchRequest", "answer": "Match"},
  ListMatches: {"verb": "GET", "path": "/v1/matches", "request": "ListMatchesRequest", "answer": "ListMatchesResponse"},
  GetMatch: {"verb": "GET", "path": "/v1/matches/{matchId}", "request": "GetMatchRequest", "answer": "Match"},
  JoinMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/join", "request": "JoinMatchRequest", "answer": "Match"},
  SeatBot: {"verb": "POST", "path": "/v1/matches/{matchId}/bots", "request": "SeatBotRequest", "answer": "Match"},
  LeaveMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/leave", "request": "LeaveMatchRequest", "answer": "Match"},
  MakeMove: {"verb": "POST", "path": "/v1/matches/{matchId}/moves", "request": "MakeMoveRequest", "answer": "MoveResult"},
  ResignMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/resign", "request": "ResignMatchRequest", "answer": "Match"},
  AbortMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/abort", "request": "AbortMatchRequest", "answer": "Match"},
  OfferDraw: {"verb": "POST", "path": "/v1/matches/{matchId}/draw", "request": "OfferDrawRequest", "answer": "Match"},
  PauseMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/pause", "request": "PauseMatchRequest", "answer": "Match"},
  ResumeMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/resume", "request": "ResumeMatchRequest", "answer": "Match"},
  SeatStandIn: {"verb": "POST", "path": "/v1/matches/{matchId}/stand-in", "request": "SeatStandInRequest", "answer": "Match"},
  ForfeitSeat: {"verb": "POST", "path": "/v1/matches/{matchId}/forfeit", "request": "ForfeitSeatRequest", "answer": "Match"},
  AdjudicateMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/adjudicate", "request": "AdjudicateMatchRequest", "answer": "Match"},
  Rematch: {"verb": "POST", "path": "/v1/matches/{matchId}/rematch", "request": "RematchRequest", "answer": "Match"},
  VoidMatch: {"verb": "POST", "path": "/v1/matches/{matchId}/void", "request": "VoidMatchRequest", "answer": "Voiding"},
  ListEntries: {"verb": "GET", "path": "/v1/matches/{matchId}/entries", "request": "ListEntriesRequest", "answer": "EntryPage"},
  GetReceipt: {"verb": "GET", "path": "/v1/matches/{matchId}/receipts/{version}", "request": "GetReceiptRequest", "answer": "Receipt"},
  GetRecord: {"verb": "GET", "path": "/v1/matches/{matchId}/record", "request": "GetRecordRequest", "answer": "Record"},
  VerifyMatch: {"verb": "GET", "path": "/v1/matches/{matchId}/verification", "request": "VerifyMatchRequest", "answer": "Verification"},
  GetInclusion: {"verb": "GET", "path": "/v1/matches/{matchId}/inclusion", "request": "GetInclusionRequest", "answer": "Inclusion"},
  GetLedger: {"verb": "GET", "path": "/v1/ledgers/{game}", "request": "GetLedgerRequest", "answer": "Ledger"},
  GetConsistency: {"verb": "GET", "path": "/v1/ledgers/{game}/consistency", "request": "GetConsistencyRequest", "answer": "ConsistencyProof"},
  ListLeaves: {"verb": "GET", "path": "/v1/ledgers/{game}/leaves", "request": "ListLeavesRequest", "answer": "LeafPage"},
  ListKeys: {"verb": "GET", "path": "/v1/keys", "request": "ListKeysRequest", "answer": "ListKeysResponse"},
  ParseDocument: {"verb": "POST", "path": "/v1/documents/parse", "request": "ParseDocumentRequest", "answer": "Document"},
  FindMatch: {"verb": "POST", "path": "/v1/match-requests", "request": "FindMatchRequest", "answer": "MatchRequest"},
  PollMatchRequest: {"verb": "GET", "path": "/v1/match-requests/{requestId}", "request": "PollMatchRequestRequest", "answer": "MatchRequest"},
  CancelMatchRequest: {"verb": "DELETE", "path": "/v1/match-requests/{requestId}", "request": "CancelMatchRequestRequest", "answer": "MatchRequest"},
  ReadFeed: {"verb": "GET", "path": "/v1/feed", "request": "ReadFeedRequest", "answer": "Feed"},
  CreateWebhook: {"verb": "POST", "path": "/v1/webhooks", "request": "CreateWebhookRequest", "answer": "Webhook"},
  ListWebhooks: {"verb": "GET", "path": "/v1/webhooks", "request": "ListWebhooksRequest", "answer": "ListWebhooksResponse"},
  DeleteWebhook: {"verb": "DELETE", "path": "/v1/webhooks/{webhookId}", "request": "DeleteWebhookRequest", "answer": "Done"},
  ListDeliveries: {"verb": "GET", "path": "/v1/webhooks/{webhookId}/deliveries", "request": "ListDeliveriesRequest", "answer": "ListDeliveriesResponse"},
  ResendDelivery: {"verb": "POST", "path": "/v1/webhooks/{webhookId}/deliveries/{deliveryId}/resend", "request": "ResendDeliveryRequest", "answer": "Delivery"},
};
