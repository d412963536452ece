/** Walking a stack, and the personality routine. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.frames;

import org.apiguardian.api.API;
