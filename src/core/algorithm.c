#include "config.h"

#include "core/algorithm.h"

#include "core/policy.h"

const char *const algorithm_names[ALGORITHM_COUNT + 1] = {
#define ALGORITHM(id, name, ...) name,
#include "core/algorithms.def"
};

const struct algorithm_traits *algorithm_traits(enum algorithm algorithm)
{
	static const struct algorithm_traits traits[] = {
#define ALGORITHM(id, name, function, ...) { __VA_ARGS__ },
#include "core/algorithms.def"
	};

	return &traits[algorithm];
}

const char *algorithm_name(enum algorithm algorithm)
{
	return algorithm_names[algorithm];
}

enum algorithm algorithm_from_flags(unsigned flags)
{
	if (flags & FLAG_TICKET_BASED)
		return ALGORITHM_TICKET;
	if (flags & FLAG_DEPTH_OBLIVIOUS)
		return ALGORITHM_DEPTH_OBLIVIOUS;
	return flags & FLAG_NO_FAIR_TREE ? ALGORITHM_CLASSIC
					 : ALGORITHM_FAIR_TREE;
}

enum algorithm algorithm_default(unsigned flags)
{
	enum algorithm stock = algorithm_from_flags(flags & ~FLAG_TICKET_BASED);

	return stock == ALGORITHM_FAIR_TREE ? ALGORITHM_SPREAD : stock;
}
