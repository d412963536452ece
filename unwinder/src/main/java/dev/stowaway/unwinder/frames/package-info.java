/** Walking a stack by its unwind tables. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.frames;

import org.apiguardian.api.API;
