/**
 * What a proposal for exception state implements, and all that it can use. Start with {@link
 * dev.stowaway.unwinder.scheme.Scheme}.
 */
@API(status = API.Status.STABLE)
package dev.stowaway.unwinder.scheme;

import org.apiguardian.api.API;
