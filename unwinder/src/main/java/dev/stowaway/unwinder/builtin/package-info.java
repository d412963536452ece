/** The built-in schemes. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.builtin;

import org.apiguardian.api.API;
