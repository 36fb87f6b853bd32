/* The default model's numbers. They were chosen once, on validation splits of four public data
 * sets, and hold on any scale: ratings are in units, and residuals in spreads, which are standard
 * deviations of all ratings. docs/recommender.md has the formulas.
 *
 * A prior is the weight of imagined evidence that says nothing, which shrinks thin evidence. */
#pragma once

/* In units: one imagined rating is this far from the mean, so that the spread is never zero. */
#define SPREAD_PRIOR 0.25
#define BIAS_PRIOR 3.0F
/* Items and users take turns to have their biases computed, this many times. */
enum { BIAS_ROUNDS = 3 };

/* Added to the squared lengths that similarities are divided by. Without that, the nearest
 * neighbours would be those with one rating, who have nothing to tell. */
#define USER_LENGTH_PRIOR 10.0F
#define ITEM_LENGTH_PRIOR 50.0F
/* The product of two residuals is held within this. */
#define PRODUCT_MAX 16.0F
enum { USER_ROW_SIZE = 50, ITEM_ROW_SIZE = 200, CIRCLE_SIZE = 200 };
/* A user who is closer than the first outsider by less than this share is tied with them. */
#define TIED_SHARE 1e-9

/* Of a predicted rating's terms. */
#define ITEMS_PRIOR 0.025F
#define CIRCLE_PRIOR 0.1
#define SLOPE_PRIOR 4.0

/* A member's vote: choosing an item at all says something, a higher rating more, a like most. */
#define VOTE_FOR_CHOICE 0.2F
#define VOTE_FOR_RATING 0.6F
#define VOTE_FOR_LIKE 0.35F
/* The shortlist is the items with the most votes, and those with the most likes of all. */
enum { SHORTLIST_MIN = 60, SHORTLIST_PER_ITEM = 3, FAVOURITES_MIN = 10 };
/* Everyone's likes weigh as much as the circle for a user with this many ratings. */
#define CROWD_VOTES 4.0F
/* Familiarity is the share of an item's row that the user has rated. */
#define FAMILIAR_PRIOR 0.01F
#define UNFAMILIAR_PRIOR 0.2F
#define FAMILIARITY_POWER 0.4F
#define RESIDUAL_GAIN 0.65F
#define POPULARITY_POWER 0.05F
